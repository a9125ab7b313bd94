"""A scratch home and project in which a real agent runs."""

import subprocess
import sys

from toprope.hooks.agents import PROGRAMS, headless
from toprope.hooks.agents.launching import Endpoint, Launch, environment

AGENTS = [agent for agent in PROGRAMS if agent != "cursor"]
"""Cursor cannot be pointed at a model on loopback."""


class Bench:
    def __init__(self, home, work, path):
        self.home, self.work, self.path = home, work, path

    def toprope(self, launch, *arguments):
        command = [sys.executable, "-m", "toprope", *map(str, arguments)]
        done = subprocess.run(command, env=launch.environment, cwd=self.work, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def state(self, agent):
        return self.home / f".{PROGRAMS[agent]}"

    def prepare(self, agent, url):
        endpoint = Endpoint(url, "scripted")
        headless(agent).configure(self.state(agent), self.work, endpoint)
        return Launch(agent, self.work, environment(agent, self.home, self.state(agent), endpoint, self.path))

    def guarded(self, agent, model, *options):
        launch = self.prepare(agent, model.url)
        self.toprope(launch, "install", agent, "--yes", *options)
        return launch

    def run(self, launch, model, prompt, **options):
        done = launch.run(prompt, seconds=900, **options)
        assert model.requests and len(model.results) == len(model.steps), done.stdout + done.stderr
        return done
