-- Posts the requests of a file in turn, and counts each response that is not, byte for byte, one of its checked answers.
-- The file repeats: a line with two lengths, a request's body, and its answer. A second argument is an API key.
-- A third says that the server may write members in any order, so that only the length and the sum of the bytes must agree.

local requests, right, turn = {}, {}, 0
wrong, example = 0, ""

local function whole(body)
  return body
end

local function unordered(body)
  local sum = 0
  for i = 1, #body do
    sum = sum + body:byte(i)
  end
  return #body .. " " .. sum
end

local mark = whole

function init(args)
  if args[3] == "true" then
    mark = unordered
  end
  local file = assert(io.open(args[1], "rb"))
  local headers = { ["Content-Type"] = "application/json" }
  if args[2] and args[2] ~= "" then
    headers["Authorization"] = "Bearer " .. args[2]
  end
  for lengths in file:lines() do
    local asked, answered = lengths:match("(%d+) (%d+)")
    local body = file:read(tonumber(asked))
    requests[#requests + 1] = wrk.format("POST", nil, headers, body)
    right[mark(file:read(tonumber(answered)))] = true
  end
  file:close()
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function response(status, _, body)
  if status ~= 200 or not right[mark(body)] then
    wrong = wrong + 1
    example = status .. " " .. body:sub(1, 500)
  end
end

local threads = {}

function setup(thread)
  threads[#threads + 1] = thread
end

function done(summary, latency)
  local errors = summary.errors
  local failed, shown = errors.connect + errors.read + errors.write + errors.timeout, ""
  for _, thread in ipairs(threads) do
    failed = failed + thread:get("wrong")
    shown = shown .. thread:get("example")
  end
  print(("Totals: %d requests, %d us, p99 %d us, %d failed"):format(summary.requests, summary.duration, latency:percentile(99), failed))
  print(shown)
end
