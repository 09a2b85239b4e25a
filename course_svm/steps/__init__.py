"""The reference: a module per lesson, a function per equation."""
