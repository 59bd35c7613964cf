"""Sessions under a runtime of Roost's own: starting, stopping, resuming and recovering them."""
