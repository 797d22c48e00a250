"""Which sensors to buy, how accurate they must be, and how sure the answer is."""
