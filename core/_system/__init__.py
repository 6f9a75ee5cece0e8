"""Processes, signals and sockets. Every POSIX-only call is here, for a Windows port to start from."""
