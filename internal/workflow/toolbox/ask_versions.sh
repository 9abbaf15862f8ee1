# Leaves a question for the service in $mailbox, and prints the answer. Its first line is the exit status.
# shellcheck shell=sh disable=SC2154
question=$mailbox/versions-asked.$$ answer=$mailbox/versions-told.$$
printf '%s\n' "$*" >"$answer" && mv "$answer" "$question" || exit
while [ -e "$question" ]; do sleep 0.1; done
sed 1d "$answer"
exit "$(sed 1q "$answer")"
