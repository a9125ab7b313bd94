PRAGMA user_version = 1;
CREATE TABLE usage (role TEXT PRIMARY KEY, calls, prompt, reply, cost, seconds);
INSERT INTO usage VALUES ('judge', 2, 200, 20, 0.5, 3.0);
