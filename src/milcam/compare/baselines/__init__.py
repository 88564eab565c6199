"""Multiple instance learners on superpixels. Each module has one function, `fit`."""
