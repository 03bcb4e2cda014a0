"""Forecasters. Each product names the ones that it blends, and their priors."""
