package survey

import (
	"context"
	"slices"
	"time"

	"tatara/internal/forge"
)

// MemoryLifetime is how long surveys build on one another before one starts from nothing. A few changes leave
// no trace that a survey could ask for, such as an import beside a deletion, and this bounds how long they are missed.
const MemoryLifetime = 7 * 24 * time.Hour

// Memory is what one survey leaves for the next, which then reads only the issues that have changed.
type Memory struct {
	// Began is the time of the survey that started from nothing.
	Began time.Time
	// Forges is by the host's URL.
	Forges map[string]ForgeMemory
	// Silences, unless it is nil, is passed on from survey to survey, and each view adds to it.
	Silences Silences
}

// ForgeMemory holds a memo for each path, as the settings or an owner's listing spelled it.
type ForgeMemory struct {
	Bot   forge.Bot
	Paths []string
	Memos []forge.Memo
}

// usableAt returns the memory, or an empty one if it is too old or from the future.
func (m Memory) usableAt(now time.Time) Memory {
	if age := now.Sub(m.Began); age < 0 || age > MemoryLifetime {
		return Memory{Began: now, Silences: m.Silences}
	}
	return m
}

// takeMemos moves the repositories' memos into the project's Memory.
func (p *Project) takeMemos(earlier Memory) {
	p.Memory = Memory{Began: earlier.Began, Forges: map[string]ForgeMemory{}, Silences: earlier.Silences}
	p.silences = earlier.Silences
	p.memoryBegan = earlier.Began
	for _, r := range p.Repos {
		if r.Memo == nil {
			continue
		}
		kept := p.Memory.Forges[r.Account.Host.URL]
		kept.Bot = r.Account.Bot
		kept.Paths = append(kept.Paths, r.spellings[0])
		kept.Memos = append(kept.Memos, *r.Memo)
		p.Memory.Forges[r.Account.Host.URL] = kept
		r.settledUntil = r.Memo.Since
		r.Memo = nil
	}
}

// readRemembered surveys the repositories that a forge's memory holds. It needn't wait for the sign-in or
// for an owner's listing: what it returns, by path, is dropped if the bot, an author or the project turns out to be another.
func (a *Account) readRemembered(ctx context.Context, memory ForgeMemory, request forge.SurveyRequest) map[string]forge.State {
	states := map[string]forge.State{}
	if len(memory.Paths) == 0 {
		return states
	}
	awaitBot := request.AwaitBot
	request.AwaitBot = nil
	request.Bot = memory.Bot
	request.Paths = memory.Paths
	request.Memos = memory.Memos
	sameAuthors := make(chan bool)
	go func() { sameAuthors <- a.authorsStand(ctx, memory) }()
	a.surveyInto(ctx, states, request)
	if !<-sameAuthors || !slices.Equal(awaitBot(), memory.Bot) {
		clear(states)
	}
	return states
}
