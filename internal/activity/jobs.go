package activity

import "tatara/internal/scaffold"

// Jobs describes the activities to the generated CI.
func Jobs() []scaffold.Activity {
	var jobs []scaffold.Activity
	for _, definition := range All {
		job := scaffold.Activity{
			Name:   definition.Name,
			Cron:   definition.Schedule.Cron,
			When:   definition.Schedule.InWords,
			Before: definition.Schedule.Before,
			Edits:  definition.Edits,
			Focus:  definition.Finds,
			Proves: definition.Proves,
		}
		if definition.Queue != nil {
			job.Args = []string{"--" + definition.Queue.Flag}
		}
		jobs = append(jobs, job)
	}
	return jobs
}
