({truth: () => ({presses}), status: () => ({done: false, success: false, score: 0})})
