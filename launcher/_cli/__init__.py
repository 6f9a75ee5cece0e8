"""The command line: options in, an action, a result out."""
