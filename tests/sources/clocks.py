class ManualClock:
    """A clock that moves only when told to."""

    def __init__(self):
        self.now = 1000.0

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


class Inline:
    """Stands in for a `Worker`: each message is worked out when it is asked for, in this process."""

    def __init__(self, messages):
        self.receive, self.close = messages.__next__, messages.close
