"""What the tests share: graphs as data, references for them, and a way to run them."""
