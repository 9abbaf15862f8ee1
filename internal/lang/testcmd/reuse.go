package testcmd

import (
	"encoding/json"
	"fmt"
)

// Reuse is how a job is given to a process that an earlier job started.
//
// The process takes each request from RequestFile in the scratch folder, and deletes it. It ends a job with a line that Ends
// recognises. It may exit after any job, or with the status Declined in place of one.
type Reuse struct {
	// Key is equal for jobs that one process can serve.
	Key string
	// Request is the job as the runner's own code reads it.
	Request any
	// Reports are the files in the scratch folder that must not be left from an earlier job.
	Reports []string
	// Growth is how much memory the process may gather over many jobs, in bytes.
	Growth int64
	// Isolates is set if each job's tests run in a process or worker of their own.
	Isolates bool
}

const (
	// RequestFile holds the next job.
	RequestFile = "request"
	// Declined is the exit status of a process that cannot serve a job.
	Declined = 75
)

// Encoded is the content of RequestFile.
func (r *Reuse) Encoded() []byte {
	request, _ := json.Marshal(r.Request) // requests are text, which always encodes
	return request
}

// Ends recognises the line of output with which a process ends a job.
func Ends(line []byte) (exitCode int, ends bool) {
	_, err := fmt.Sscanf(string(line), "::proofmill-ran %d", &exitCode)
	return exitCode, err == nil
}
