"""Scheduled climate forecasts. The jobs that users call are in `climops.jobs`."""

__version__ = "0.3.0"
