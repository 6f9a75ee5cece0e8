"""From agents' transcripts to the archive and the index."""
