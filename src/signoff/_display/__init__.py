"""Shows stored values to people, the same way in a terminal and on a page. No store is used."""
