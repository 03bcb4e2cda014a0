"""The standard forecasts that the others have to beat."""
