"""Rules and conditions, which give the verdict on a call. Nothing here uses the store."""
