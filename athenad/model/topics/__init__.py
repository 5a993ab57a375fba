"""Finds the lists, senders and topics in a pile, and sorts the pile among them."""
