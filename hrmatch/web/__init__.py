"""The web application and the HTTP API: parse, call the Python API, render."""
