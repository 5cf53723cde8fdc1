"""evalspec: which model, how good is it really, and is the difference real?"""
