"""What channels and debates share.

A turn is a step, so a speaker may be an agent of any loop or a whole team, and is steered, cancelled and resumed like
any other.
"""
