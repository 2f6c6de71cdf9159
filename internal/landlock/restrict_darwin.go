package landlock

import "errors"

// Available says why Landlock can't confine a command on this machine.
func Available() error { return errors.New("only Linux has Landlock") }

func (Rules) exec(string, []string, []string) error { return Available() }
