PRAGMA user_version = 1;
CREATE TABLE sessions (id TEXT PRIMARY KEY, last REAL NOT NULL, origin BLOB NOT NULL);
CREATE TABLE entries (
    session TEXT NOT NULL, position INTEGER NOT NULL, time REAL NOT NULL, point TEXT NOT NULL, rule TEXT NOT NULL,
    stops INTEGER NOT NULL, shadow TEXT NOT NULL, differs INTEGER NOT NULL, entry BLOB NOT NULL,
    UNIQUE (session, position)
);
INSERT INTO sessions VALUES ('codex:s1', 2, CAST('{"id":"codex:s1","agent":"codex","cwd":"/app","started":1}' AS BLOB));
INSERT INTO entries VALUES ('codex:s1', 0, 1, 'input', '', 0, '', 0, CAST(
    '{"session":"codex:s1","position":0,"time":1,"event":{"kind":"user","text":"Tidy up."},"decision":{"point":"input"}}'
    AS BLOB));
INSERT INTO entries VALUES ('codex:s1', 1, 2, 'call', 'no-red', 1, '', 0, CAST(
    '{"session":"codex:s1","position":1,"time":2,"version":"0123456789ab","millis":0.2,
      "event":{"kind":"call","call_id":"c","tool":"Bash","arguments":{"command":"touch red-flag"}},
      "decision":{"action":"block","rule":"no-red","reason":"Red flags are not raised.","matched":["no-red"]}}'
    AS BLOB));
