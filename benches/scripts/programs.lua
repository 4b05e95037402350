-- The programs of programs.scene. Usage: lua5.4 programs.lua NAME

---@type table<string, fun(): number>
local programs = {}

---@param seed integer
---@return integer
local function get_next_seed(seed) return seed * 16807 % 2147483647 end

---@param count integer
---@param seed integer
---@return integer[]
local function create_numbers(count, seed)
  local numbers = {}
  for i = 1, count do
    seed = get_next_seed(seed)
    numbers[i] = seed
  end
  return numbers
end

function programs.gas()
  local n, dt, sqrt, abs = 100, 1 / 60, math.sqrt, math.abs
  local seeds, pos, vel, frames = create_numbers(4 * n, 1), {}, {}, {}
  for i = 1, n do
    pos[i] = { seeds[i] % 1000 - 500.0, seeds[n + i] % 600 - 300.0 }
    vel[i] = { seeds[2 * n + i] % 200 - 100.0, seeds[3 * n + i] % 200 - 100.0 }
  end
  for frame = 1, 1200 do
    for i = 1, n do
      for j = i + 1, n do
        local dx, dy = pos[i][1] - pos[j][1], pos[i][2] - pos[j][2]
        if sqrt(dx * dx + dy * dy) < 8 then vel[i], vel[j] = vel[j], vel[i] end
      end
    end
    for i = 1, n do
      local vx, vy = vel[i][1], vel[i][2] - 200 * dt
      if abs(pos[i][1] + vx * dt) > 600 then vx = -vx end
      if abs(pos[i][2] + vy * dt) > 340 then vy = -vy end
      vel[i], pos[i] = { vx, vy }, { pos[i][1] + vx * dt, pos[i][2] + vy * dt }
    end
    frames[frame] = table.move(pos, 1, n, 1, {})
  end
  local result = 0
  for i = 1, n do result = result + (pos[i][1] + pos[i][2]) end
  return result
end

function programs.diffusion()
  local n, u, frames = 50, {}, {}
  for y = 1, n do
    u[y] = {}
    for x = 1, n do u[y][x] = math.abs(x - 26) < 10 and math.abs(y - 26) < 10 and 1.0 or 0.0 end
  end
  for frame = 1, 1800 do
    local next_u = {}
    for y = 1, n do
      local row = {}
      for x = 1, n do
        row[x] = (x == 1 or y == 1 or x == n or y == n) and 0.0
          or (u[y][x] * 4 + u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]) / 8
      end
      next_u[y] = row
    end
    u, frames[frame] = next_u, next_u
  end
  local result = 0
  for y = 1, n do
    for x = 1, n do result = result + u[y][x] end
  end
  return result
end

function programs.arithmetic()
  local result = 0
  for row = 0, 299 do
    for column = 0, 299 do
      local x, y, count = 0.0, 0.0, 0
      while count < 100 and x * x + y * y <= 4 do
        x, y = x * x - y * y + column / 100 - 2, 2 * x * y + row / 150 - 1
        count = count + 1
      end
      result = result + count
    end
  end
  for start = 1, 29999 do
    local n = start
    while n ~= 1 do
      n = n % 2 == 0 and n // 2 or 3 * n + 1
      result = result + 1
    end
  end
  return result
end

---@type fun(a: number, b: number, u: number): number
local function interpolate(a, b, u) return a + (b - a) * u end

---@type fun(u: number): number
local function smoothstep(u) return u * u * (3 - 2 * u) end

function programs.calls()
  local result, sqrt, max, sin = 0, math.sqrt, math.max, math.sin
  for i = 0, 1999999 do
    local u = i / 2000000
    result = result + (interpolate(sqrt(u), max(u, 0.5), smoothstep(u)) + sin(u))
  end
  return result
end

---@type fun(n: integer): integer
local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end

---@type fun(disc_count: integer, source: integer, target: integer, spare: integer): integer
local function count_moves(disc_count, source, target, spare)
  if disc_count == 0 then return 0 end
  local before = count_moves(disc_count - 1, source, spare, target)
  return before + 1 + count_moves(disc_count - 1, spare, target, source)
end

function programs.recursion() return fibonacci(33) + count_moves(21, 0, 1, 2) end

---@type fun(f: function, g: function): function
local function compose(f, g)
  return function(x) return f(g(x)) end
end

---@type fun(items: integer[], initial: integer, combine: function): integer
local function fold(items, initial, combine)
  local total = initial
  for i = 1, #items do total = combine(total, items[i]) end
  return total
end

function programs.closures()
  local result, items = 0, {}
  for i = 1, 20 do items[i] = i - 1 end
  for i = 0, 149999 do
    local transform = compose(function(x) return x + i end, function(x) return x * 2 end)
    result = result + fold(items, 0, function(total, item) return total + transform(item) end)
  end
  return result
end

function programs.lists()
  local result, is_prime = 0, {}
  for i = 1, 2000000 do is_prime[i] = true end
  for i = 2, 1999999 do
    if is_prime[i] then
      result = result + 1
      for multiple = i * i, 1999999, i do is_prime[multiple] = false end
    end
  end
  local items = create_numbers(3000, 1)
  for i = 2, #items do
    local j = i
    while j > 1 and items[j - 1] > items[j] do
      items[j - 1], items[j] = items[j], items[j - 1]
      j = j - 1
    end
  end
  local matrix, square = {}, {}
  for i = 1, 150 do
    matrix[i], square[i] = {}, {}
    for j = 1, 150 do matrix[i][j] = (i - 1) * (j - 1) % 7 end
  end
  for i = 1, 150 do
    for j = 1, 150 do
      local sum = 0
      for k = 1, 150 do sum = sum + matrix[i][k] * matrix[k][j] end
      square[i][j] = sum
    end
  end
  return result + items[1501] + square[150][149]
end

---@alias Tree { left: Tree?, right: Tree?, weight: integer }

---@type fun(depth: integer): Tree?
local function build_tree(depth)
  if depth == 0 then return nil end
  return { left = build_tree(depth - 1), right = build_tree(depth - 1), weight = depth }
end

---@type fun(tree: Tree?): integer
local function sum_weights(tree)
  return tree and tree.weight + sum_weights(tree.left) + sum_weights(tree.right) or 0
end

function programs.records()
  local result, bodies = 0, {}
  for _ = 1, 100 do result = result + sum_weights(build_tree(13)) end
  for i = 1, 1000 do bodies[i] = { position = i - 1.0, speed = (i - 1.0) % 10 } end
  for _ = 1, 2000 do
    for i = 1, 1000 do
      bodies[i].speed = bodies[i].speed - bodies[i].position / 1024
      bodies[i].position = bodies[i].position + bodies[i].speed
    end
  end
  for i = 1, 1000 do result = result + bodies[i].position end
  return result
end

function programs.maps()
  local words, by_number, by_word, seed, result = {}, {}, {}, 1, 0
  for i = 1, 1000 do words[i] = "word" .. i - 1 end
  for _ = 1, 1500000 do
    seed = seed * 16807 % 2147483647
    local number, word = seed % 50000, words[seed % 1000 + 1]
    by_number[number] = (by_number[number] or 0) + 1
    by_word[word] = (by_word[word] or 0) + 1
  end
  for number, count in pairs(by_number) do result = result + number * count end
  return result + by_word.word7
end

function programs.texts()
  local result = 0
  for round = 0, 299 do
    local pieces, parts = {}, {}
    for i = 1, 1000 do pieces[i] = "item " .. i - 1 + round .. ", " end
    local line = table.concat(pieces)
    for character in line:gmatch(".") do
      if character == "1" then result = result + 1 end
    end
    for i = 1, #line - 1 do
      if line:byte(i) == line:byte(i + 1) then result = result + 1 end
    end
    for part in (line .. ", "):gmatch("(.-), ") do parts[#parts + 1] = part end
    result = result + #table.concat(parts, "-")
  end
  return result
end

---@type fun(items: any[], is_less: function?): any[]
local function sort_copy(items, is_less)
  local copy = table.move(items, 1, #items, 1, {})
  table.sort(copy, is_less)
  return copy
end

function programs.sorting()
  local result, numbers, entries, names = 0, create_numbers(100000, 1), {}, {}
  for i, number in ipairs(numbers) do
    entries[i], names[i] = { id = i - 1, score = number % 1000 }, "name" .. number
  end
  -- `table.sort` is not stable.
  local function is_less(a, b) return a.score < b.score or a.score == b.score and a.id < b.id end
  for round = 1, 8 do
    result = result + sort_copy(numbers)[round] + sort_copy(entries, is_less)[round].id
    result = result + #sort_copy(names)[round]
  end
  return result
end

print(string.format("%.17g", programs[arg[1]]()))
