"""What every layer needs: errors, limits, arrays, threads, caches and progress."""
