"""`signoff demo`: a made-up shop, its support agent, and a month of sample reviews."""
