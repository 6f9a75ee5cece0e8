"""Ways in: the command line, the hook, wrap, install, the MCP server and the web page. All private."""

import os
import sys

# An editable install knows only the folders that there were when it was made, and a `git pull` may add one.
if (_root := os.path.dirname(os.path.dirname(__file__))) not in sys.modules["recall"].__path__:
    sys.modules["recall"].__path__.append(_root)
