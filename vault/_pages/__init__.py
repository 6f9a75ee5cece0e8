"""The files of a vault: finding, reading and editing their text."""
