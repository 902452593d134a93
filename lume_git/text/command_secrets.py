"""Passwords on a command line, where the program and its option give them away."""

import re
from collections.abc import Iterator

from lume_git.text.secret_shapes import PLACEHOLDER, Secret

# What follows a program's name, up to the end of its command.
_ARGUMENTS = r"""(?s:"[^"]{0,2000}+"|'[^']{0,2000}+'|\\.|(?!;\s|\s[&|]+\s)[^\n`])*+"""
_WORD = r"""(?:\\?"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|[^\s"'`]){1,200}+"""
_VALUE = rf"(?P<value>{_WORD})"
# In `user:password`. Inside quotes, the password may hold spaces.
_LOGIN = (
    r"""(?P<quote>["'])?[^\s:%,]{0,100}+[:%,]"""
    rf"""(?P<value>(?(quote)(?:(?!(?P=quote))[^\n]){{1,200}}+|{_WORD}))"""
)

# The programs, and where each takes a password among its arguments.
_PROGRAMS = (
    (("curl",), rf"\s(?:-[a-zA-Z]{{0,6}}[uU] *|--(?:proxy-)?user[ =]+){_LOGIN}"),
    (("curl",), r"""\s(?:-u|--user) *["']?(?P<value>[^\s:"']{10,200}):["']?(?:\s|$)"""),
    (("http", "https", "xh"), rf"^ (?:\S+ ){{0,4}}(?:-a|--auth)[ =]{_LOGIN}"),
    (("lftp", "smbclient", "rpcclient"), rf"\s(?:-[uU] *|--user[ =]){_LOGIN}"),
    (("mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump"), rf"\s-p{_VALUE}"),
    (("7z", "7za", "rar", "unrar"), rf"\s-p{_VALUE}"),
    (("sshpass",), rf"^ +(?:-v +)?-p *{_VALUE}"),
    (("mongo", "mongosh", "mongodump", "mongorestore", "mongoexport"), rf"\s-p +{_VALUE}"),
    (("login",), rf"\s-p +{_VALUE}"),  # As of docker, podman, helm, az and oc.
    (("redis-cli", "valkey-cli"), rf"\s-a +{_VALUE}"),
    (("sqlcmd", "zip", "unzip", "ipmitool", "mosquitto_pub", "mosquitto_sub"), rf"\s-P *{_VALUE}"),
    (("ldapsearch", "ldapadd", "ldapmodify"), rf"\s-w +{_VALUE}"),
    (("htpasswd",), rf"^ +-\w*b\w* (?:\S+ ){{1,2}}{_VALUE}"),
    (("openssl",), rf"\s(?:pass:|-k +){_VALUE}"),
    (("ssh-keygen",), rf"\s-[NP] +{_VALUE}"),
    (("keytool",), rf"\s-\w*(?:store|key)pass +{_VALUE}"),
    (("nmcli",), rf"\s(?:password|wifi-sec\.psk) +{_VALUE}"),
)
_SPELLED = {f"{program} ": program for programs, _ in _PROGRAMS for program in programs}
# What gives a password away in any command: a literal that must be present, and the pattern.
_ANYWHERE = (
    (
        "-pass",
        rf"(?<![\w-])--(?:[a-z]+-){{0,2}}(?<!ask-)(?<!no-)pass(?:word|wd|phrase)?[ =]{_VALUE}",
    ),
    ("PASS", rf"(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|SSHPASS)={_VALUE}"),
    ("MYSQL_PWD=", rf"MYSQL_PWD={_VALUE}"),
    ("REDISCLI_AUTH=", rf"REDISCLI_AUTH={_VALUE}"),
    ("| ", rf"\becho (?:-n )?{_VALUE} \| (?:sudo -S|(?:sudo )?chpasswd|[^\n|]{{0,99}}word-stdin)"),
    (" '", r"(?:(?i:identified(?: with \w+)? by|with password)|PASSWORD) (?P<value>'[^'\n]+')"),
)
# A variable, a placeholder, a mask, another option, a mapping of ports, or talk about the option.
_NO_PASSWORD = (
    rf"{PLACEHOLDER}|^(?:\$[A-Za-z_({{]|[<\[-]|\{{\{{)"
    r"|^(?:\d+:\d+|\W*|(?i:password|option|flag|argument|is|and|or|to)\W?)$"
)


def command_secrets(text: str) -> Iterator[Secret]:
    for literal, pattern in _ANYWHERE:
        if literal in text:
            yield from _values(pattern, text, 0)
    if "-" not in text and "pass" not in text:  # Each program's pattern needs one of them.
        return
    named = {program for spelled, program in _SPELLED.items() if spelled in text}
    for programs, pattern in _PROGRAMS if named else ():
        if present := [program for program in programs if program in named]:
            for command in re.finditer(rf"\b(?:{'|'.join(present)})(?= )({_ARGUMENTS})", text):
                yield from _values(pattern, command[1], command.start(1))


def _values(pattern: str, text: str, offset: int) -> Iterator[Secret]:
    for match in re.finditer(pattern, text):
        value = match["value"].strip("\\\"'")
        if not re.search(_NO_PASSWORD, value):
            start = offset + match.start("value") + match["value"].index(value)
            yield Secret("password", start, start + len(value))
