"""One module or folder for each provider's data set."""
