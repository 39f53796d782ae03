input()
best = run = 0
for word in input().split():
    run = max(run + int(word), 0)
    best = max(best, run)
print(best)
