"""The marks of which every text with a secret has one. Text with none spares the hook loading the rules."""

from __future__ import annotations

LOWER = "abcdefghijklmnopqrstuvwxyz"
DIGITS = "0123456789"
ALPHANUMERIC = LOWER + LOWER.upper() + DIGITS
SHORTEST_TOKEN = 20

# One of these is in every name that counts.
NEEDLES = ("pass", "secret", "token", "key", "cred", "pw", "auth", "psk")
FOREIGN_IN_ASCII = frozenset(
    b"senha kennwort wachtwoord contrasena clave haslo heslo sifre parola salasana sandi".split()
)
# The signs of the rules in `rules.py`. A test holds the two equal.
STRINGS = ("@", ":*:", ":$")
OF_RULES = frozenset(
    b"""
    2a 2b 2y 5432 5433 5439 6432 6543 7z 7za alchemy apr1 argon2i argon2id auth authorization az
    basicauth bcp bearer buildah cargo cf chpasswd code cookie cqlsh crane credentials creds curl docker
    expdp gh helm hmac htpasswd http httpbasicauth https identified impdp incomingwebhook infura
    ipmitool jsessionid jwt keygen ldapadd ldapdelete ldapmodify ldapsearch ldapwhoami lftp literal log
    login mariadb masterauth mc mongo mongodump mongoexport mongoimport mongorestore mongosh mosquitto
    mysql mysqladmin mysqldump mysqlimport nerdctl net networkcredential nmcli nuget oc openssl oracle
    oras password pgpass phpsessid podman quiknode rabbitmqctl rar redis requirepass rpcclient salt
    secret securestring security sessionid setbasicauth sha sid sig signature skopeo slack smbclient
    sonar sqlcmd sqlplus ssha sshpass stdin sudo tcp twine unix unrar unzip usernamepasswordcredentials
    valkey vault webhooks wifi xh zip
    """.split()
)
_WORDS = OF_RULES | FOREIGN_IN_ASCII | {b"private"}


def byte_table(characters: str, replacements: str) -> bytes:
    """Return a table for `bytes.translate` that replaces these characters, and makes all others spaces."""
    table = bytearray(b" " * 256)
    for character, replacement in zip(characters.encode(), replacements.encode(), strict=True):
        table[character] = replacement
    return bytes(table)


RUNS = byte_table(ALPHANUMERIC + "_-.", "x" * 65)
LONG_RUN = b"x" * SHORTEST_TOKEN
_LOWERED_WORDS = byte_table(ALPHANUMERIC, ALPHANUMERIC.lower())


def words_in(narrow: bytes) -> frozenset[bytes]:
    """Return the words of a text that are signs. `narrow` has one byte for each character."""
    # After a spelled-out newline, as in JSON, a word starts afresh.
    return _WORDS.intersection(narrow.replace(b"\\n", b" ").translate(_LOWERED_WORDS).split())


def needles_in(lowered: str, words: frozenset[bytes]) -> list[str]:
    """Return the parts of a text that may belong to a secret's name. `words` are those of `words_in`."""
    needles = [needle for needle in NEEDLES if needle in lowered]
    return [*needles, *map(bytes.decode, FOREIGN_IN_ASCII & words)] if words else needles


def has_string(text: str) -> bool:
    """Say whether a text has a rule's sign that is no word."""
    return any(map(text.__contains__, STRINGS))
