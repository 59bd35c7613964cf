"""Counting the tokens that agents use, and estimating their cost.

Drivers and history tell the same `Response`s, each with an id that every copy of it shares, and the store
keeps one of each. So no reader has to know what another has read. Prices are applied only to a report.
"""
