"""Real parts for tests: loopback servers, generated forums, processes and MongoDB."""
