"""The server's guards: the login, the checks of host and origin, security headers, and a log without users' data."""
