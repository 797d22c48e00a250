"""What happens: each module reads its inputs, calls the engine, and calls the layouts."""
