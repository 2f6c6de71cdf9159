package machine

// Sandboxing says how an agent's shell and a project's code must be confined.
type Sandboxing int

const (
	// FullSandbox is bubblewrap, or Seatbelt on macOS. Nothing runs where that can't start.
	FullSandbox Sandboxing = iota
	// BestSandbox is the full one where it can start, and otherwise Landlock, which leaves the network open.
	BestSandbox
	// NoSandbox leaves the agent's shell unconfined.
	NoSandbox
)
