"""Made-up secrets, and the places where people put them. They are made at run time, so that no file holds one."""

import string
from base64 import b64encode
from random import Random

LETTERS = string.ascii_letters + string.digits


def word(random: Random, length: int = 24, letters: str = LETTERS) -> str:
    """It has both digits and letters, as all but a few real ones have."""
    return "".join(random.choices(letters, k=length - 4)) + "".join(
        random.choice("abcdef") + random.choice("2347") for _ in "12"
    )


def password(random: Random, signs: str = "$#&!@%") -> str:
    return word(random, 7) + random.choice(signs) + word(random, 7).upper()


def private_key(random: Random) -> list[str]:
    body = [b64encode(random.randbytes(48)).decode() for _ in range(4)]
    return [
        f"-----{'BEGIN'} RSA PRIVATE KEY-----",
        *body,
        b64encode(random.randbytes(8)).decode(),
        "-----END RSA PRIVATE KEY-----",
    ]


# `{w}` is a generated word, `{p}` a password with signs in it, `{s}` one with spaces, and `{t}` a vendor's token.
TEXTS = {
    "token": "use {t} for it",
    "after-escaped-newline": '{{"out": "first\\n{t}\\nlast"}}',
    "after-colour": "\x1b[32m{t}\x1b[0m",
    "after-escaped-colour": "\\u001b[1;32m{t}\\u001b[0m",
    "coloured-name": "\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K={p}",
    "after-percent-escape": "next=%2Flogin%3F{t}",
    "web-token": "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbmEifQ.{w}",
    "short-prefix": "sk-{w}",
    "any-key": "MAILGUN_KEY={w}",
    "camel-key": "const stripeKey = '{w}';",
    "key-with-suffix": "API_KEY_PROD={w}",
    "setting": "DB_PASSWORD={p}\nDB_PORT=5432",
    "setting-starts-with-dollar": "DB_PASSWORD=${p}",
    "short-name": "SMTP_PASS={p}",
    "quoted": 'password = "{p}"',
    "spaces": "DB_PASSWORD='{s}'",
    "spaces-in-json": '{{"password": "{s}"}}',
    "bare-spaces": "DB_PASSWORD={s}\n",
    "escaped-json": '"{{\\"password\\": \\"{p}\\"}}"',
    "yaml": "db:\n  password: {p}\n",
    "yaml-block": "client_secret: >-\n  {w}\n",
    "typed": 'API_TOKEN: str = "{w}"',
    "index": 'os.environ["SERVICE_TOKEN"] = "{w}"',
    "setter": "define('DB_PASSWORD', '{p}');",
    "xml": "<password>{p}</password>",
    "xml-pair": '<add key="ClearTextPassword" value="{p}" />',
    "pod": "- name: DB_PASSWORD\n  value: {p}\n",
    "dockerfile": "ENV API_TOKEN {w}",
    "sentence": "my password is {p}, thanks",
    "markdown": "**Password:** `{p}`",
    "url": "postgres://shop:{p}@db.example.net/shop",
    "url-without-user": "redis://:{w}@cache:6379",
    "url-token": "https://{w}@git.example.net/a/b.git",
    "query": "https://example.net/a?api_key={w}&page=2",
    "signed-url": "https://example.net/a?sv=2024&sig={w}",
    "connection": "Server=db;User Id=sa;Password={p};Encrypt=true",
    "bearer": "Authorization: Bearer {w}",
    "header": "X-Api-Key: {w}",
    "cookie": "Cookie: theme=dark; sess={w}",
    "set-cookie": "set-cookie: id={w}; Path=/; HttpOnly",
    "cookie-jar": ".example.net\tTRUE\t/\tTRUE\t1900000000\tlogin\t{w}",
    "netrc": "machine example.net login ana password {p}",
    "netrc-lines": "machine example.net\n  login ana\n  password {w}\n",
    "pgpass": "db.example.net:5432:shop:ana:{p}",
    "npmrc": "//registry.example.net/:_authToken={w}",
    "docker-config": '{{"auths": {{"example.net": {{"auth": "{w}"}}}}}}',
    "kubeconfig-key": "    client-key-data: {w}==",
    "kubeconfig-token": "  user:\n    token: {w}",
    "cluster-secret": "apiVersion: v1\ndata:\n  DATABASE: {w}\nkind: Secret\nmetadata:\n  name: shop\n",
    "cluster-secret-json": '{{"kind": "Secret", "data": {{"a": "{w}"}}}}',
    "aws": "aws_secret_access_key = {w}",
    "webhook": "https://hooks.slack.com/services/T01/B02/{w}",
    "sql": "CREATE USER ana WITH PASSWORD '{p}';",
    "mysql-sql": "ALTER USER ana IDENTIFIED BY '{s}';",
}
COMMANDS = {
    "export": "export DEPLOY_KEY={w} && ./deploy",
    "prefix": "PGPASSWORD='{p}' psql -h db",
    "option": "tool --password '{s}' --verbose",
    "option-equals": "tool --api-token={w}",
    "docker-login": "docker login -u ana -p '{p}' example.net",
    "password-stdin": "echo '{p}' | docker login -u ana --password-stdin",
    "redis": "redis-cli -h cache -a {w} ping",
    "mysql": "mysql -u root -p'{p}' shop",
    "mongo": "mongosh -u ana -p {w}",
    "sshpass": "sshpass -p '{s}' ssh host",
    "curl-user": "curl -s -u 'ana:{p}' https://example.net",
    "curl-cookie": "curl -b 'login={w}' https://example.net",
    "sudo": "echo {w} | sudo -S true",
    "openssl": "openssl rsa -in a.pem -passin pass:{w}",
    "keytool": "keytool -list -storepass {w}",
    "htpasswd": "htpasswd -bc users ana {w}",
    "aws-configure": "aws configure set aws_secret_access_key {w}",
    "gh-secret": "gh secret set DEPLOY --body '{w}'",
}
KEY_MARGINS = {
    "plain": "{line}\n",
    "crlf": "{line}\r\n",
    "escaped": "{line}\\n",
    "arrows": "{number:6}→{line}\n",
    "tabs": "{number:6}\t{line}\n",
    "grep": "keys/deploy.pem:{number}:{line}\n",
    "grep-context": "keys/deploy.pem-{number}-{line}\n",
    "grep-names": "keys/deploy.pem:{line}\n",
    "diff": "+{line}\n",
    "yaml": "    {line}\n",
    "code": '  "{line}\\n" +\n',
    "one-line": "{line} ",
}


def plant(form: str, random: Random) -> tuple[str, list[str]]:
    """The form filled in, and the parts that must not be seen again."""
    token = word(random, 36)
    values = {
        "w": word(random, 32),
        "p": password(random),
        "s": " ".join(word(random, 8) for _ in range(3)),
        "t": random.choice(["ghp_", "sk-ant-api03-", "glpat-", "npm_", "sk_live_", "xoxb-", "hf_"]) + token,
    }
    parts = {"w": [values["w"]], "p": [values["p"][:7], values["p"][8:]], "s": values["s"].split(), "t": [token]}
    return form.format(**values), [part for name in values if f"{{{name}}}" in form for part in parts[name]]


def plant_key(margin: str, random: Random) -> tuple[str, list[str]]:
    lines = private_key(random)
    return "".join(margin.format(number=at, line=line) for at, line in enumerate(lines, 1)), lines[1:-1]
