#!/bin/sh
# lift-fences.sh DIR: undoes the collector's fences when its heartbeat stops, and when this is told to end.
# DIR/heartbeat holds the node's uptime in seconds. Each file in DIR/fences has lines of "VALUE FILE" that undo one pod's,
# after lines of "wall BYTES" that say which values of its memory.max are Spillway's.
dir=${1:?usage: lift-fences.sh DIR}
ending=
trap 'ending=yes' TERM INT

# A note stays if a write to a cgroup that still exists has failed, or if the argument is "keep".
lift() {
  for note in "$dir"/fences/*; do
    [ -f "$note" ] || continue
    keep=$1 walls=
    while read -r value file || [ -n "$file" ]; do
      case $value:$file in
        wall:*) walls="$walls $file " ;;
        *:/*/memory.high) [ ! -e "$file" ] || echo "$value" >"$file" || keep=keep ;;
        *:/*/memory.max)
          # Any other value is a limit that the kubelet has granted since.
          current=$(cat "$file" 2>/dev/null) || continue
          case ${walls:- $current } in *" $current "*) echo "$value" >"$file" || keep=keep ;; esac
          ;;
      esac
    done <"$note"
    [ -n "$keep" ] || { rm -f "$note" && echo "Lifted the fence of the pod ${note##*/}"; }
  done
}

while :; do
  read -r seen _ 2>/dev/null <"$dir/heartbeat"
  IFS=. read -r now _ <"${UPTIME_FILE:-/proc/uptime}"
  # A heartbeat that is being rewritten reads as empty, so the last good one counts.
  [ "$seen" -le "$now" ] 2>/dev/null && beat=$seen
  : "${beat:=$now}"
  if [ -n "$ending" ]; then
    # The collector was told to end at the same moment, and may still write. Its notes are needed until it has stopped.
    if [ "$beat" -lt $((now - 3)) ]; then
      lift ""
      rm -f "$dir/heartbeat"
      exit 0
    fi
    lift keep
  elif [ "$beat" -lt $((now - 15)) ]; then
    lift ""
  fi
  sleep 1
done
