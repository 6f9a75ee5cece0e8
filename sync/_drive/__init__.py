"""Copying a vault to or from a Google Drive folder. Only `client` and `logins` need the `drive` extra."""
