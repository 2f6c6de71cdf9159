package batch

import (
	"context"
	"slices"
	"sync"
	"time"

	"tatara/internal/forge"
	"tatara/internal/forge/transport"
)

// The first pages are short because GitHub charges a point for the labels of every 100 issues
// asked for, whether or not they exist. These come to about 0.75 points a repository.
const (
	firstOpenPage   = 50
	firstClosedPage = 10
)

// How many repositories share an overview. Each keeps a request well inside GitHub's 10 s.
var (
	wholeSpread = Spread{Most: 10}
	// updateSpread is for repositories whose issues are mostly known.
	updateSpread = Spread{Least: 3, Most: 21}
	// lightSpread is for overviews with no changes, CI or open issues. GitLab takes no more than 50 paths.
	lightSpread = Spread{Least: 50, Most: 50}
)

// survey is one call of Survey under way.
type survey struct {
	*Source
	request  forge.SurveyRequest
	readings []*reading
	// progress keeps the calls of request.Progress apart.
	progress sync.Mutex
}

// Survey implements forge.Surveyor.
func (s *Source) Survey(ctx context.Context, request forge.SurveyRequest) []forge.State {
	started := time.Now()
	v := &survey{Source: s, request: request}
	for i, path := range request.Paths {
		r := &reading{state: forge.State{Repo: forge.Repo{Kind: s.Host.Kind, Path: path, URL: s.Host.URL + "/" + path}}}
		if request.Memos != nil {
			r.update = &update{memo: request.Memos[i]}
		}
		v.readings = append(v.readings, r)
	}
	v.begin(ctx)
	for v.pageOn(ctx) {
		v.report(v.readings)
	}
	v.report(v.readings)

	states := make([]forge.State, len(v.readings))
	for i, r := range v.readings {
		if r.state.Err == nil {
			r.finish()
		}
		if request.KeepMemos {
			r.state.Memo = r.memo(s.ForgeTime(started))
		}
		states[i] = r.state
	}
	return states
}

// begin reads every repository's overview. Where those all fit in one wave of requests, it doesn't
// wait to learn who the bot is, but leaves one slot for that question and then for the bot's issues.
func (v *survey) begin(ctx context.Context) {
	awaitBot := v.request.AwaitBot
	if awaitBot != nil && v.request.Extent == forge.Whole && v.fitsOneWave() {
		ownLists := make(chan [][]*issueList)
		go func() { ownLists <- v.beginOwnLists(ctx, awaitBot()) }()
		v.readOverviews(ctx, Spread{Least: ceilDiv(len(v.readings), waveSlots), Most: wholeSpread.Most})
		for i, lists := range <-ownLists {
			v.readings[i].addLists(lists)
		}
		return
	}
	if awaitBot != nil {
		v.request.Bot = awaitBot()
	}
	v.readOverviews(ctx, v.spread())
}

// waveSlots leaves one for the question who the bot is.
const waveSlots = transport.Slots - 1

// fitsOneWave reports whether the survey is so small that each further round trip would be felt.
func (v *survey) fitsOneWave() bool { return len(v.readings) <= waveSlots*wholeSpread.Most }

func (v *survey) spread() Spread {
	switch {
	case v.request.Extent == forge.FactsOnly:
		return lightSpread
	case v.request.Extent == forge.Glance:
		return Spread{Least: v.GlanceSize, Most: v.GlanceSize}
	case v.request.Extent == forge.Checkup, v.request.Memos != nil:
		return updateSpread
	}
	return wholeSpread
}

func (v *survey) readOverviews(ctx context.Context, spread Spread) {
	Run(ctx, v.readings, spread, func(ctx context.Context, batch []*reading, shrink int) error {
		paths := make([]string, len(batch))
		for i, r := range batch {
			paths[i] = r.state.Path
		}
		first := v.firstPages(batch, shrink)
		overviews, err := v.Overviews(ctx, paths, first)
		for i, overview := range overviews {
			batch[i].begin(overview, first)
		}
		v.report(batch)
		return err
	}, func(r *reading, err error) { r.begin(Overview{Err: err}, FirstPages{}) })
}

func (v *survey) firstPages(batch []*reading, shrink int) FirstPages {
	switch v.request.Extent {
	case forge.FactsOnly:
		return FirstPages{}
	case forge.Glance:
		return firstGlance(v.request, shrink)
	case forge.Marked:
		return firstMarked(v.request, shrink)
	case forge.Checkup:
		return firstCheckup(v.request, v.fitsOneWave(), shrink)
	}
	first := FirstPages{Changes: Ask[ChangeList]{Size: Shrunk(forge.ChangesWithCI, shrink)}, MainCI: true, Shrink: shrink}
	first.Issues = []Ask[IssueList]{{Key: IssueList{State: Open}, Size: Shrunk(firstOpenPage, shrink)}}
	if label := v.request.ProposalLabel; label != "" {
		first.Issues = append(first.Issues, Ask[IssueList]{Key: IssueList{State: Closed, Label: label}, Size: Shrunk(firstClosedPage, shrink)})
	}
	first.Issues = append(first.Issues, closedBy(v.request.Bot, shrink)...)
	if v.request.Memos != nil {
		return firstUpdate(first, batch)
	}
	if v.request.Shown > 0 && v.fitsOneWave() && shrink == 0 {
		// One more than a fair share, since some repositories have few issues.
		first.Threads = ceilDiv(v.request.Shown, len(v.readings)) + 1
	}
	return first
}

// closedBy asks for the first page of each login's closed issues.
func closedBy(bot forge.Bot, shrink int) []Ask[IssueList] {
	var asks []Ask[IssueList]
	for _, login := range bot {
		if login != "" {
			asks = append(asks, Ask[IssueList]{Key: IssueList{State: Closed, Author: login}, Size: Shrunk(firstClosedPage, shrink)})
		}
	}
	return asks
}

// beginOwnLists returns the lists of the bot's closed issues for each path. Where their first pages can't be read now, they are read later.
func (v *survey) beginOwnLists(ctx context.Context, bot forge.Bot) [][]*issueList {
	first := FirstPages{Issues: closedBy(bot, 0)}
	if len(first.Issues) == 0 {
		return nil
	}
	paths := v.request.Paths
	lists := make([][]*issueList, len(paths))
	for from := 0; from < len(paths); from += lightSpread.Most {
		some := paths[from:min(from+lightSpread.Most, len(paths))]
		overviews, _ := v.Overviews(transport.WithShrink(ctx, true), some, first)
		for i := range some {
			var overview Overview
			if i < len(overviews) && overviews[i].Err == nil {
				overview = overviews[i]
			}
			lists[from+i] = beginLists(overview, first)
		}
	}
	return lists
}

// report tells of the readings that have newly ended.
func (v *survey) report(readings []*reading) {
	count := 0
	for _, r := range readings {
		if !r.reported && r.done() {
			r.reported = true
			count++
		}
	}
	if count > 0 && v.request.Progress != nil {
		v.progress.Lock()
		defer v.progress.Unlock()
		v.request.Progress(count)
	}
}

// pageOn reads one more page of every unfinished list, and reports whether there was one.
func (v *survey) pageOn(ctx context.Context) bool {
	unfinished := slices.DeleteFunc(slices.Clone(v.readings), (*reading).done)
	var issues []*issueList
	var changes []*changeList
	var labels []*labelList
	for _, r := range unfinished {
		changes = append(changes, r.changes)
		if r.update != nil {
			issues = append(issues, r.update.changed)
			labels = append(labels, r.update.labels)
			continue
		}
		issues = append(issues, r.issues...)
		if r.oldest != nil && !r.issues[0].done {
			issues = append(issues, r.oldest)
		}
	}
	var group sync.WaitGroup
	group.Go(func() { v.Changes.step(ctx, changes...) })
	group.Go(func() { v.Labels.step(ctx, labels...) })
	v.Issues.step(ctx, issues...)
	group.Wait()
	for _, r := range unfinished {
		r.advance()
	}
	return len(unfinished) > 0
}
