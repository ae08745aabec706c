"""What vendors' protocols have in common: HTTP, sockets, signatures and ciphers."""
