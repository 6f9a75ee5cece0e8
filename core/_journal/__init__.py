"""The record of what recall wrote outside its own storage, and the edits that undo it."""
