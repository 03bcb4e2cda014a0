"""The jobs that the command line and the flows start. Each is a plain function of the settings."""
