"""Two-way sync through any git remote. git carries the files; recall merges them."""
