/* Seventeen dining philosophers, of whom the first takes the other fork first. */

#define N 17
#define FIRST (_pid == 0 -> 1 : _pid)
#define SECOND (_pid == 0 -> 0 : (_pid + 1) % N)

byte held[N];
bool is_taken[N];

#define RULE assert(held[_pid] < 2 || held[(_pid + 1) % N] < 2)

active [N] proctype diner() {
  do
  :: d_step { held[_pid] == 0 && !is_taken[FIRST] -> is_taken[FIRST] = true; held[_pid] = 1 }
  :: d_step { held[_pid] == 1 && !is_taken[SECOND] -> is_taken[SECOND] = true; held[_pid] = 2; RULE }
  :: d_step { held[_pid] == 2 -> is_taken[FIRST] = false; is_taken[SECOND] = false; held[_pid] = 0 }
  od
}
