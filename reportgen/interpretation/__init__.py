"""Typed decisions about which claims an analysis supports. The templates render them as text."""
