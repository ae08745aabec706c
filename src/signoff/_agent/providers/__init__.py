"""Where a reply comes from: the SDK of a provider, or the user's own function."""
