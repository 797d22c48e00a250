"""A survey: labelled points, the maps that they give, and where to sample next."""
