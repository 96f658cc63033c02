"""A few fictional records, and ways to watch the program from outside."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

BAKER = "Experience\nBaker, 2018 - 2023\nBaked bread and pastry.\n\nSkills\nbaking, cake decorating, food hygiene\n"
CODER = "Experience\nSoftware developer, 2019 - 2023\nWrote web services.\n\nSkills\nJava, SQL, Git, Docker\n"
ADVERT = "Software developer\nRequirements\nExperience of Java, SQL, Git and Docker.\n"
JOB = {"id": "job", "skills": ["Java", "SQL", "Git"], "languages": [{"concept": "German", "level": "B2"}]}

_SKILLS = ("Java", "SQL", "Git", "Python", "Docker", "baking", "welding")


def person(number):
    """A structured CV; 127 in a row all differ."""
    chosen = [skill for bit, skill in enumerate(_SKILLS) if (number % 127 + 1) >> bit & 1]
    return {"id": f"c{number:05}", "skills": chosen}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def scores(workspace):
    return [(match.cv, match.score) for match in workspace.top(job="job", k=1000)]


def items(workspace, kind, id):
    return {item.label: item for item in workspace.show(kind, id).items}


def files_holding(folder, text):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if text.lower().encode() in path.read_bytes().lower()]


def environment(**variables):
    return os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])} | {k: str(v) for k, v in variables.items()}


def python(*arguments, cwd=None, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment(**variables), cwd=cwd, capture_output=True, text=True, timeout=300)


@contextmanager
def serving(body, status=200):
    """A loopback server that gives one answer. Yields its address and the paths that were asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            """Silent."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
