"""Config, paths, project identity, redaction, errors, atomic files and the journal. All private."""
