"""What reaches the model unasked: the brief, and the pages that an event brings."""
