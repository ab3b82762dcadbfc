"""The human pilot: can people state the rule from its examples alone?"""
